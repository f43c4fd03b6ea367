//! What the axes of plots call the observables and the numbers of models.

/// An observable in words. Most names are words already.
pub(super) fn observable(name: &str) -> String {
    let multiple = name.strip_prefix("cos").filter(|digits| digits.parse::<u32>().is_ok());
    match (name, multiple) {
        (_, Some(multiple)) => return format!("correlation ⟨cos {multiple}θ⟩"),
        ("cos", _) => "correlation ⟨cos θ⟩",
        ("sin", _) => "mean sine ⟨sin θ⟩",
        ("binder", _) => "Binder ratio",
        ("connected", _) => "probability of connection",
        ("doubly_connected", _) => "probability of double connection",
        ("two_valued", _) => "probability of the two-valued set",
        ("one_arm", _) => "one-arm probability",
        ("crossing", _) => "crossing probability",
        ("wrapping", _) => "wrapping probability",
        ("cluster_volume", _) => "tail of the cluster's volume",
        ("capacity", _) => "tail of the cluster's capacity",
        ("first_passage_length", _) => "length of the first passage set",
        ("two_valued_length", _) => "length of the two-valued set",
        _ => return name.replace('_', " "),
    }
    .to_string()
}

/// A number of a model in words.
pub(super) fn number(name: &str) -> String {
    if name == "beta" { "inverse temperature β".into() } else { name.replace('_', " ") }
}

/// Whether an observable is a power of the graph's size, where the model has long-range correlations.
pub(super) fn scales_with_size(name: &str) -> bool {
    let prefixes = ["cos", "susceptibility", "correlation_length", "magnetisation", "cluster_size", "largest_cluster"];
    let suffixes = ["connected", "_length", "two_valued", "vortex_factor"];
    !name.ends_with("_ratio")
        && (prefixes.iter().any(|start| name.starts_with(start)) || suffixes.iter().any(|end| name.ends_with(end)))
}

/// A number of a model as a plot writes it.
pub(super) fn symbol(name: &str) -> &str {
    if name == "beta" { "β" } else { name }
}
