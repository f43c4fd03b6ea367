//! The `cablefield` command.

#[global_allocator]
static ALLOCATOR: cablefield::Allocator = cablefield::Allocator;

fn main() -> std::process::ExitCode {
    cablefield::command::main(std::env::args_os()).into()
}
