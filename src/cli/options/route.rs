//! Decides which LLM to ask, and which configured keys and file contents may go there.

use anyhow::Result;

use crate::cli::options::llm_flags::{Api, LlmFlags};
use crate::cli::options::settings::Settings;
use crate::cli::output::terminal;
use crate::cli::wrong_usage;
use crate::llm::endpoint::{EndpointSettings, HeaderSource};
use crate::llm::{Disclosure, Effort, Route};

impl LlmFlags {
    /// `None` unless the user has named a model or a command.
    pub fn route(&self, settings: &Settings) -> Result<Option<Route>> {
        if self.offline || (!self.names_an_llm() && settings.switch("offline", false)?) {
            return Ok(None);
        }
        let mut route = self.destination(settings)?;
        match &mut route {
            Some(Route::Http(endpoint)) => self.complete_endpoint(settings, endpoint)?,
            Some(_) if self.reasoning.is_some() => {
                return wrong_usage(
                    "--reasoning is for servers; give a program its own flag in --command",
                );
            }
            None if settings
                .chosen("base-url", self.base_url.clone())?
                .is_some() =>
            {
                return wrong_usage("a base URL needs --model NAME too");
            }
            _ => {}
        }
        Ok(route)
    }

    /// What the LLM may see of each commit.
    ///
    /// A user who lets a model on their own machine see patches has not agreed to send them to a
    /// hosted one. So if the setting was made together with an LLM, it follows no other.
    pub fn send(&self, settings: &Settings) -> Result<Disclosure> {
        let disclosure = settings.variant("send", self.send)?.into();
        if self.send.is_some() || disclosure == Disclosure::Message {
            return Ok(disclosure);
        }
        let configured_with = Self::default().destination(&settings.as_of("send"))?;
        if let Some(then) = configured_with
            && let Some(now) = self.destination(settings)?
            && recipient(&then) != recipient(&now)
        {
            note_ignored("send");
            return Ok(Disclosure::Message);
        }
        Ok(disclosure)
    }

    fn names_an_llm(&self) -> bool {
        self.model.is_some() || self.command.is_some() || self.base_url.is_some()
    }

    /// The command, program or server to ask. A server has no keys or other options yet.
    fn destination(&self, settings: &Settings) -> Result<Option<Route>> {
        if let Some(line) = self.command.clone() {
            let name = self.model.clone();
            return Ok(Some(Route::Command { line, name }));
        }
        let model = settings.chosen("model", self.model.clone())?;
        if !self.names_an_llm()
            && let Some(line) = settings.text("command")?
            && goes_with_model(settings, "command")?
        {
            // A model from a broader scope is another LLM, and must not name this one's answers.
            let is_its_name = settings.as_of("model").text("command")?.is_some();
            let name = if is_its_name { model } else { None };
            return Ok(Some(Route::Command { line, name }));
        }
        let Some(model) = model else {
            return Ok(None);
        };
        let base_url = self.base_url_for(settings, &model)?;
        if base_url.is_none()
            && let Some(name) = model.strip_prefix("llm/")
        {
            let model = name.to_owned();
            return Ok(Some(Route::LlmProgram { model }));
        }
        Ok(Some(Route::Http(EndpointSettings {
            model,
            base_url,
            ..EndpointSettings::default()
        })))
    }

    fn base_url_for(&self, settings: &Settings, model: &str) -> Result<Option<String>> {
        if let Some(url) = &self.base_url {
            // An empty flag turns the configured one off.
            return Ok((!url.is_empty()).then(|| url.clone()));
        }
        // Whoever picks a model on their own machine does not expect a configured gateway to get
        // their messages, unless they configured the two together.
        let is_local = model.starts_with("ollama/") || model.starts_with("llm/");
        if is_local && (self.model.is_some() || !goes_with_model(settings, "base-url")?) {
            return Ok(None);
        }
        settings.text("base-url")
    }

    /// Adds the keys and other options, from the flags or else from the settings that apply.
    fn complete_endpoint(
        &self,
        settings: &Settings,
        endpoint: &mut EndpointSettings,
    ) -> Result<()> {
        if self.api.is_some() && endpoint.base_url.is_none() {
            return wrong_usage("--api goes with --base-url");
        }
        let address = address(endpoint.base_url.as_deref(), Some(&endpoint.model));

        let mut headers: Vec<&str> = self.header.iter().map(String::as_str).collect();
        if headers.is_empty() && is_set_for(address, settings, "header")? {
            headers = settings.nearest_list("header")?;
        }
        for header in headers {
            endpoint.headers.push(parse_header(header)?);
        }
        if self.api.is_some() || is_set_for(address, settings, "api")? {
            endpoint.anthropic_api = settings.variant("api", self.api)? == Api::Anthropic;
        }
        if self.api_key_env.is_some() || is_set_for(address, settings, "api-key-env")? {
            endpoint.key_variable = settings.chosen("api-key-env", self.api_key_env.clone())?;
        }
        if self.allow_http || is_set_for(address, settings, "allow-http")? {
            endpoint.allow_http = settings.switch("allow-http", self.allow_http)?;
        }
        if self.reasoning.is_some() || settings.text("reasoning")?.is_some() {
            let name = settings.variant("reasoning", self.reasoning)?;
            endpoint.effort = Some(Effort::from(name));
        }
        Ok(())
    }
}

/// Where a server's requests go: a base URL, or else the provider that a model names.
fn address<'a>(base_url: Option<&'a str>, model: Option<&'a str>) -> Option<&'a str> {
    if base_url.is_some() {
        return base_url;
    }
    model?.split('/').next()
}

/// Who gets to read the prompts. The `llm` program may reach any provider, so its model counts.
fn recipient(route: &Route) -> Option<&str> {
    match route {
        Route::Http(endpoint) => address(endpoint.base_url.as_deref(), Some(&endpoint.model)),
        Route::Command { line, .. } => Some(line),
        Route::LlmProgram { model } => Some(model),
    }
}

/// Whether the configured model was already chosen in the scope where `name` was set. If not, a
/// repository has chosen its own model, and a broader setting must not send its commits elsewhere.
fn goes_with_model(settings: &Settings, name: &'static str) -> Result<bool> {
    Ok(settings.as_of(name).text("model")? == settings.text("model")?)
}

/// Whether `name` is set, and was set for the server at `wanted`. A configured key belongs to the
/// address that was configured with it, and follows no other.
fn is_set_for(wanted: Option<&str>, settings: &Settings, name: &'static str) -> Result<bool> {
    if settings.list(name)?.is_empty() {
        return Ok(false);
    }
    let then = settings.as_of(name);
    let base_url = then.text("base-url")?;
    let model = then.text("model")?;
    if address(base_url.as_deref(), model.as_deref()) != wanted {
        note_ignored(name);
        return Ok(false);
    }
    Ok(true)
}

fn note_ignored(name: &str) {
    terminal::note(&format!(
        "Ignoring label-commits.{name}, which was not configured together with this model or \
         base URL."
    ));
}

fn parse_header(text: &str) -> Result<HeaderSource> {
    let Some((name, variable)) = text.split_once('=') else {
        return wrong_usage(
            "a header is given as NAME=VAR, where VAR is the environment variable that holds its \
             value",
        );
    };
    Ok(HeaderSource {
        name: name.trim().to_owned(),
        variable: variable.trim().to_owned(),
    })
}
