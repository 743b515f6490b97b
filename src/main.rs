fn main() -> std::process::ExitCode {
    proofwalk::main()
}
