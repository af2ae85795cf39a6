fn main() {
    // On macOS too, Python's own symbols are left for the interpreter to give.
    pyo3_build_config::add_extension_module_link_args();
}
