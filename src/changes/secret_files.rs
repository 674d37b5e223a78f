//! Files whose lines are never shown to an LLM, because they exist to hold secrets.

/// Whatever is in a folder of this name, at any depth.
const FOLDERS: &str = ".aws .azure .docker .env .envs .gcloud .gnupg .kube .secret .secrets .ssh \
    certs certificates credentials creds env.d keys keystore keystores pki private secret secrets \
    vault vaults";

/// A name that has one of these between its dots, as `.env.local` and `terraform.tfstate.backup` do.
const DOTTED_PARTS: &str = "age asc bks cer cert crt csr der dockercfg enc env envrc flaskenv gpg \
    htdigest htpasswd jceks jks jwk jwks kdb kdbx keychain keyring keystore keytab kubeconfig \
    mobileprovision netrc npmrc ovpn p12 p7b p8 pem pfx pgp pgpass pk8 pkcs12 ppk publishsettings \
    pypirc s3cfg snk sops tfstate tfvars truststore vault yarnrc";

/// The same, but only after a dot: `server.key` is a key, and `key.rs` is a program.
const EXTENSIONS: &str = "key keys priv private pub pw token";

/// A name that holds one of these anywhere.
const FRAGMENTS: &str = "_netrc apikey api-key api_key credential id_dsa id_ecdsa id_ed25519 id_rsa \
    passwd password private-key private_key privatekey secret service-account service_account \
    serviceaccount";

const NAMES: &str = ".boto .dev.vars .my.cnf auth.json auth.toml authorized_keys database.yml \
    google-services.json googleservice-info.plist key key.json keys.json local.properties \
    local.settings.json local_settings.py rclone.conf shadow token token.json token.txt \
    wp-config.php";

pub fn may_hold_secrets(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let name = name.trim_end_matches('~');
    let is_in_secret_folder = folders.split('/').any(is_secret_folder);
    let is_env_variant =
        name.starts_with(".env") || name.ends_with("-env") || name.ends_with("_env");
    let has_dotted_part = name.split('.').any(|part| is_among(DOTTED_PARTS, part));
    let has_extension = name
        .split('.')
        .skip(1)
        .any(|part| is_among(EXTENSIONS, part));
    let has_fragment = FRAGMENTS.split(' ').any(|fragment| name.contains(fragment));
    is_in_secret_folder
        || is_env_variant
        || has_dotted_part
        || has_extension
        || has_fragment
        || is_among(NAMES, name)
}

fn is_secret_folder(name: &str) -> bool {
    is_among(FOLDERS, name) || name.contains("secrets") || name.contains("credentials")
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
