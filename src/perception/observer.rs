//! Both senses on one stream or file.

use anyhow::{Result, bail};

use super::Observation;
use super::models::Library;
use crate::codec::{Coded, Picture};
use crate::media::Area;

#[derive(Clone)]
pub struct Senses;

impl Senses {
    pub fn load(_: &Library) -> Result<Self> {
        bail!("this build has no models yet: set [analysis] enabled = false")
    }
}

pub struct Observer;

impl Observer {
    pub fn new(_: &Senses) -> Self {
        Self
    }
    pub fn set_masks(&mut self, _: Vec<Area>) {}
    pub fn set_attentive(&mut self, _: bool) {}
    pub fn push(&mut self, _: &Coded) -> Result<Vec<Observation>> {
        Ok(Vec::new())
    }
    pub fn finish(&mut self) -> Result<Vec<Observation>> {
        Ok(Vec::new())
    }
    pub fn picture(&self) -> Option<Picture> {
        None
    }
}
