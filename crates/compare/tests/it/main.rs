//! Whole matches through the public interface.

mod causes;
mod registration;
mod scenarios;
mod scene;
