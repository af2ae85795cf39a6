//! FMUs built from model.c, in the seats of a whole car.

mod breakdowns;
mod build;
mod bus;
mod car;
mod framing;
mod map;
mod ports;
mod refusals;
