package dev.precis.audit;

import dev.precis.archive.Archive;
import dev.precis.archive.ArchiveLocation;
import dev.precis.archive.ArchivedSession;
import dev.precis.archive.Layout;
import dev.precis.archive.ObjectStore;
import dev.precis.archive.Owner;
import dev.precis.archive.SessionFolder;
import dev.precis.message.BadInputException;
import dev.precis.session.Checkpoint;
import dev.precis.session.Digest;
import dev.precis.session.Log;
import dev.precis.session.Policy;
import dev.precis.session.Rules;
import dev.precis.session.SessionImage;
import dev.precis.topology.Cluster;
import dev.precis.topology.KafkaSettings;
import dev.precis.topology.ServiceSettings;
import dev.precis.topology.TopicLayout;
import dev.precis.topology.TopicSetup;
import dev.precis.wire.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Loads sessions into a cluster, from an archive or from a folder that Nexus wrote. */
public final class Restore {
  private static final int LANES = 4;

  /**
   * What to load.
   *
   * @param sessions their ids, or the names of sibling folders; none for all
   * @param at the number or id of the checkpoint to fork at
   * @param as the id of the new session
   * @param patience how long to wait for the sink, and then for the service's next answer
   */
  public record Request(
      ArchiveLocation source,
      List<String> sessions,
      @Nullable String at,
      @Nullable String as,
      Duration patience) {}

  private interface Opening {
    RestoreSource open() throws IOException;
  }

  private final ServiceSettings settings;
  private final Request request;
  private final Archive source;
  private final @Nullable Archive target;
  private final boolean inPlace;
  private final String clusterId;
  private final Rules rules;
  private final Set<String> doomed = new HashSet<>();

  private Restore(
      ServiceSettings settings,
      Request request,
      Archive source,
      @Nullable Archive target,
      boolean inPlace) {
    this.settings = settings;
    this.request = request;
    this.source = source;
    this.target = target;
    this.inPlace = inPlace;
    TopicLayout layout = TopicSetup.ensure(settings);
    Rules given = settings.rules();
    clusterId = layout.topicId();
    rules =
        new Rules(given.policy(), given.profiles(), layout.narrow(given.limits()), given.backoff());
  }

  /**
   * Tells each session's outcome, one at a time, and returns after the last. One session's fault
   * does not stop the others.
   *
   * @param own the archive that the service writes to, if it has one
   */
  public static void run(
      ServiceSettings settings,
      Wire wire,
      @Nullable ArchiveLocation own,
      Request request,
      Consumer<RestoreOutcome> tell)
      throws IOException {
    if (own == null && settings.rules().policies().anyMatch(Policy::persist)) {
      throw new BadInputException(
          "set archive.url to the archive that the service writes to, which must hold the sessions' past");
    }
    if (own != null && !own.isS3() && !own.equals(request.source())) {
      // Not the store's own preparation, which would clear away a running sink's drafts.
      Files.createDirectories(own.folder());
    }
    try (ObjectStore from = ObjectStore.at(request.source());
        ObjectStore to = own == null ? null : ObjectStore.at(own)) {
      new Restore(
              settings,
              request,
              new Archive(from),
              to == null ? null : new Archive(to),
              request.source().equals(own))
          .run(wire, tell);
    } catch (KafkaException failure) {
      throw Cluster.explain(settings, failure);
    }
  }

  private void run(Wire wire, Consumer<RestoreOutcome> tell) throws IOException {
    // In this order, since a deletion moves from the input to the archive's topic.
    doomed.addAll(PendingDeletions.in(settings, wire));
    requireSinkCaughtUp();
    Map<String, Opening> sources = sources();
    try (RestoreDelivery delivery = new RestoreDelivery(settings, wire, rules.limits());
        Lanes lanes = new Lanes(LANES)) {
      sources.forEach(
          (name, opening) -> lanes.run(name, 0, () -> send(name, opening, delivery, tell)));
      lanes.finish();
      delivery.await(request.patience(), tell);
    }
  }

  /**
   * An erasure that is still on its way would make the sink drop all of a revived session's files.
   */
  private void requireSinkCaughtUp() {
    if (target != null && !LiveTopics.awaitSink(settings, request.patience())) {
      throw new BadInputException(
          ("nothing was restored: the archive's sink (group %s) is not seen to have written all of %s,"
                  + " which may hold a deletion; start the sink, or give a longer --wait")
              .formatted(KafkaSettings.sinkGroup(settings), settings.topics().archive()));
    }
  }

  private void send(
      String name, Opening opening, RestoreDelivery delivery, Consumer<RestoreOutcome> tell) {
    String reason;
    try {
      delivery.send(prepare(opening.open()));
      return;
    } catch (BadInputException refusal) {
      reason = String.valueOf(refusal.getMessage());
    } catch (IOException | UncheckedIOException failure) {
      reason =
          "its files cannot be read or written: "
              + (failure instanceof IOException ? failure : failure.getCause());
    }
    synchronized (this) {
      tell.accept(new RestoreOutcome(name, RestoreOutcome.Kind.REFUSED, reason));
    }
  }

  /** Nothing is written until the whole source has been read and found sound. */
  private SessionImage prepare(RestoreSource from) throws IOException {
    SessionImage image = from.read(null);
    image.check(rules);
    if (doomed.contains(image.sessionId())) {
      throw new BadInputException(
          "a session.delete for it waits for the service, and would erase its files; start the service first");
    }
    if (target == null) {
      return image;
    }
    RestoreFiles files = new RestoreFiles(target, rules);
    return inPlace && request.as() == null && files.isHeldBy(image)
        ? image
        : files.place(from, image);
  }

  private Map<String, Opening> sources() throws IOException {
    Optional<NexusFolder> nexus =
        request.source().isS3() ? Optional.empty() : NexusFolder.at(request.source().folder());
    if (nexus.isPresent()) {
      return imported(nexus.get());
    }
    List<String> folders = source.folders();
    String as = request.as();
    if (as != null) {
      if (request.sessions().size() != 1) {
        throw new BadInputException("--as forks one session; name it");
      }
      return Map.of(as, () -> fork(find(request.sessions().get(0), folders), as));
    }
    Map<String, Opening> sources = new LinkedHashMap<>();
    for (String id : request.sessions()) {
      sources.put(id, () -> new RestoreArchived(find(id, folders), rules));
    }
    for (String folder : request.sessions().isEmpty() ? folders : List.<String>of()) {
      if (Layout.couldBeFolder(folder) && !Layout.isSibling(folder)) {
        sources.put(folder, () -> new RestoreArchived(ArchivedSession.in(source, folder), rules));
      }
    }
    if (sources.isEmpty()) {
      throw new BadInputException("the archive holds no session");
    }
    return sources;
  }

  private Map<String, Opening> imported(NexusFolder folder) {
    List<String> ids =
        Stream.concat(request.sessions().stream(), Stream.ofNullable(request.as())).toList();
    if (ids.size() > 1 || request.at() != null) {
      throw new BadInputException(
          "a Nexus folder is imported whole, under one id; a fork can follow");
    }
    String id =
        ids.stream()
            .findFirst()
            .or(folder::sessionId)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "this is a Nexus folder; give its session an id with --as"));
    return Map.of(
        id,
        () ->
            NexusImport.of(
                folder,
                newOwner(id, Digest.of(Files.readAllBytes(folder.current()))),
                rules.policy()));
  }

  private ArchivedSession find(String name, List<String> folders) throws IOException {
    if (Layout.isSibling(name) && folders.contains(name)) {
      return ArchivedSession.in(source, name);
    }
    return ArchivedSession.find(source, name)
        .orElseThrow(
            () ->
                new BadInputException(
                    "the archive has no session " + BadInputException.quote(name)));
  }

  private RestoreSource fork(ArchivedSession parent, String id) throws IOException {
    String wanted = request.at();
    Checkpoint at = null;
    if (wanted != null) {
      CheckpointName name = new CheckpointName(wanted);
      at =
          parent
              .checkpoint(name.number())
              .filter(name::names)
              .orElseThrow(
                  () ->
                      new BadInputException(
                          "the archive has no checkpoint "
                              + BadInputException.quote(wanted)
                              + " of that session"));
    }
    String point = at != null ? at.id() : liveDigest(parent);
    return new RestoreFork(parent, at, newOwner(id, parent.owner().incarnation() + point), rules);
  }

  private static String liveDigest(ArchivedSession session) throws IOException {
    ArchivedSession.Live live = session.live();
    return Log.of(live.checkpoint(), live.entries()).digest();
  }

  /** The same source gives the same incarnation, so a second run finds the first one's work. */
  private Owner newOwner(String id, String from) throws IOException {
    Owner owner = new Owner(id, Digest.of(String.join("\n", clusterId, id, from)).substring(0, 16));
    return target != null && SessionFolder.isErased(target, owner)
        ? newOwner(id, owner.incarnation())
        : owner;
  }
}
