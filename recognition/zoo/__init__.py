"""The OpenCV Zoo's two networks, rewritten as they are loaded so that ONNX Runtime runs them quickly."""
