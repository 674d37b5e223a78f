# Bash completion for `git label-commits`. Install it with:
#   mkdir -p ~/.local/share/bash-completion/completions
#   git label-commits completions bash > ~/.local/share/bash-completion/completions/git-label-commits
# shellcheck shell=bash

# Git's completion calls this, having set `words` and `cword` without splitting at = or :.
# shellcheck disable=SC2154
_git_label_commits() {
    local first=${__git_cmd_idx:-0} typed=${words[cword]} candidate
    # Bash replaces only what follows the last = or : of the word.
    local kept=${typed%"${typed##*[=:]}"}
    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        # A branch's name may hold $( or ;, and must not become a command.
        printf -v candidate %q "${candidate#"$kept"}"
        candidate=${candidate/#\\~/\~}
        [[ $candidate == */ ]] || candidate+=' '
        COMPREPLY+=("$candidate")
    done < <(git "${__git_C_args[@]}" label-commits complete -- "${words[@]:first+1:cword-first}" 2>/dev/null)
}

_git_label_commits_alone() {
    local words cword
    _get_comp_words_by_ref -n =: words cword
    _git_label_commits
}

complete -o nospace -F _git_label_commits_alone git-label-commits
