//! The physical model: refrigerant loop, air path, cabin and engine.
