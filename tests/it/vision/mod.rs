//! Sight, with the real models, on staged scenes that none of them was trained on.

mod eyes;
mod stage;
