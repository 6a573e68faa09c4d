"""`faceweb camera`: it runs beside a camera, and sends its frames to the site. The site fetches no address itself."""
