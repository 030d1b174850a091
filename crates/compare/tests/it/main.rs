//! Whole matches through the public interface.

mod causes;
mod fighter;
mod notices;
mod prediction;
mod registration;
mod scenarios;
mod scene;
mod showcases;
mod story;
