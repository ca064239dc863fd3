"""From a frame to merged detections, on the CPU or a CUDA GPU."""
