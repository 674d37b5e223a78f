//! Nothing that was paid for or corrected is lost, whatever happens afterwards.

mod answers;
mod corrections;
mod rewrites;
mod sharing;

use crate::support::{server::recorded, *};

/// Knows the history's labels. The model `contrary` gives the opposite ones.
fn two_models(changes: &[Change]) -> Server {
    let label_of = recorded(changes, Change::work);
    Server::new(move |request| {
        let is_contrary = request.body["model"] == "contrary";
        request.answer(|message| match (label_of(message) == NEW) != is_contrary {
            true => NEW.to_owned(),
            false => MAINTENANCE.to_owned(),
        })
    })
}

fn overall(repo: &Repo) -> serde_json::Value {
    repo.run("report --format json").json()["overall"].clone()
}
