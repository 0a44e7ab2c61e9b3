//! The order of `voxnav serve --help`: the everyday flags first, and then the others by topic.

use clap::Command;

/// A flag that is not named here comes last, under the heading that it is declared with.
const TOPICS: &[(&str, &str)] = &[
    ("Everyday", "world listen demo-agents data token-file threads cache-size log-level"),
    ("Access", "allow-anonymous allow-origin allow-host"),
    ("Logging", "log-format slow-query"),
    ("Storage and replicas", "checkpoint-after log log-password-file log-prefix log-timeout adopt-files"),
    ("Memory", "chunk-cache-size max-world-size max-written max-body max-buffered"),
    ("Limits of a world", "max-worlds max-chunks max-parts max-part-side max-links"),
    ("Limits of a request", "max-batch max-edit-blocks max-labels max-waypoints max-random-radius"),
    ("Agents and kept paths", "max-agents search-budget max-paths max-events path-lifetime"),
    ("Load", "max-connections max-queue max-searches"),
    ("Timeouts", "query-timeout warm-timeout client-timeout idle-timeout shutdown-timeout"),
];

pub fn by_topic(mut serve: Command) -> Command {
    let listed = TOPICS.iter().flat_map(|(topic, flags)| flags.split(' ').map(move |flag| (*topic, flag)));
    let mut others: Vec<String> = serve.get_arguments().map(|flag| flag.get_id().to_string()).collect();
    // Headings are shown in the order of their first flags, and `mut_arg` moves a flag to the end.
    for (order, (topic, flag)) in listed.enumerate() {
        let id = flag.replace('-', "_");
        others.retain(|other| *other != id);
        serve = serve.mut_arg(id, |flag| flag.help_heading(topic).display_order(order));
    }
    others.into_iter().fold(serve, |serve, id| serve.mut_arg(id, |flag| flag))
}
