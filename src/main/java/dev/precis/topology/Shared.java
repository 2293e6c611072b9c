package dev.precis.topology;

import dev.precis.session.SessionMachine;
import java.time.Duration;

/** What all of an instance's tasks have in common. */
record Shared(
    SessionMachine machine,
    TopicLayout layout,
    Duration flushInterval,
    Outputs outputs,
    Workers workers,
    Mailbox mailbox,
    Positions positions,
    Trails trails,
    Metrics metrics) {}
