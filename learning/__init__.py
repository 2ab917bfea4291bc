"""What all learned models share: the model folder, ONNX, the training loop and scoring."""
