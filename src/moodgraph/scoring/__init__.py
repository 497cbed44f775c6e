"""The model folder, ONNX Runtime and calibrated probabilities. Never imports PyTorch."""
