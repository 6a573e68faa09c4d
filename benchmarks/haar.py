# /// script
# dependencies = ["opencv-contrib-python-headless>=4.10,<5"]
# ///
"""Print the largest Haar/AdaBoost box of each photo as JSON. It runs apart, because OpenCV 5 has no cascades."""

import importlib
import json
import sys
import time

cv2 = importlib.import_module("cv2")  # by name, as the project's stubs are those of OpenCV 5
cv2.setNumThreads(1)
cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
for path in sys.argv[1:]:
    grey, started = cv2.imread(path, cv2.IMREAD_GRAYSCALE), time.process_time()
    boxes = [[int(side) for side in box] for box in cascade.detectMultiScale(grey, 1.1, 5, minSize=(44, 44))]
    print(json.dumps([max(boxes, key=lambda box: box[2], default=None), time.process_time() - started]))
