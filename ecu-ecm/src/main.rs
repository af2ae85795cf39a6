fn main() -> std::process::ExitCode {
    acnet_runtime::run_ecu::<ecu_ecm::Ecm>()
}
