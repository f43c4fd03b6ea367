//! What the axes of plots call the observables and the numbers of models.

/// An observable in words. Most names are words already.
pub(super) fn observable(name: &str) -> String {
    if let Some(multiple) = name.strip_prefix("cos").filter(|digits| digits.parse::<u32>().is_ok()) {
        return format!("correlation ⟨cos {multiple}θ⟩");
    }
    let words = match name {
        "cos" => "correlation ⟨cos θ⟩",
        "sin" => "mean sine ⟨sin θ⟩",
        "binder" => "Binder ratio",
        "connected" => "probability of connection",
        "doubly_connected" => "probability of double connection",
        "two_valued" => "probability of the two-valued set",
        "one_arm" => "one-arm probability",
        "crossing" => "crossing probability",
        "wrapping" => "wrapping probability",
        "cluster_volume" => "tail of the cluster's volume",
        "capacity" => "tail of the cluster's capacity",
        "first_passage_length" => "length of the first passage set",
        "two_valued_length" => "length of the two-valued set",
        _ => return name.replace('_', " "),
    };
    words.to_string()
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
