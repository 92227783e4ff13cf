//! The `barkline` command.

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet. ONNX Runtime reads this when it loads, and nothing else
    // stops all of its telemetry.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    barkline::cli::main()
}
