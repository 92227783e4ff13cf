//! ONNX Runtime, the backbones and their heads.
