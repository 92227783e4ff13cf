//! Decoding, scaling, resampling, encoding and muxing, on FFmpeg.
