"""Networks that leave or arrive as files: export to ONNX, and verification of anyone's model."""
