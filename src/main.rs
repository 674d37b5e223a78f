fn main() -> std::process::ExitCode {
    git_label_commits::cli::main()
}
