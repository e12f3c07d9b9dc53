fn main() -> std::process::ExitCode {
    fbdsim::run_command_line()
}
