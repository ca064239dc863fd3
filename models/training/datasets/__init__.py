"""Labelled images as people have them: YOLO, Pascal VOC, COCO and labelme."""
