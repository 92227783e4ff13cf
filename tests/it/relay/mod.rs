//! RTMP and its relatives: encoders' habits, limits, keys, links and real programs.

mod cameras;
mod habits;
mod limits;
mod links;
mod peer;
mod programs;
mod rtsp;
mod servers;
