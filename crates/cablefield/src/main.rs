//! The `cablefield` command.

fn main() -> std::process::ExitCode {
    cablefield::command::main(std::env::args_os()).into()
}
