from django import template

from faceweb.live import camera_names

register = template.Library()
register.filter("camera_name", camera_names.in_words)
