# Fish completion for `git label-commits`. Install it with:
#   git label-commits completions fish > ~/.config/fish/conf.d/git-label-commits.fish

function __git_label_commits_candidates
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    # The line starts with `git-label-commits`, or with `git`, its options and `label-commits`.
    set -l first (contains --index -- label-commits $words; or echo 1)
    set -e words[1..$first]
    git label-commits complete -- $words "$typed" 2>/dev/null
end

complete --command git-label-commits --no-files --keep-order --arguments '(__git_label_commits_candidates)'

# Git's completion in fish 3.6.0 never looks for other commands' scripts, so this one joins it.
complete --command git --condition '__fish_git_using_command label-commits' --no-files --keep-order \
    --arguments '(__git_label_commits_candidates)'
