package dev.precis.archive;

import static dev.precis.archive.Layout.MARKER;

import dev.precis.message.BadInputException;
import dev.precis.message.Json;
import dev.precis.session.Digest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Applies a run of one session's changes, in their order. It remembers what the store told it, so
 * it is for one thread and a short time.
 *
 * <p>After a crash, any tail of the changes comes again. So each step that ends a move or an
 * erasure is written last, and until it is there the whole is simply done again.
 */
public final class SessionWriter {
  private final ObjectStore store;
  private final Archive archive;
  private final String sessionId;
  private final String home;

  /** By incarnation; empty for one that was erased. */
  private final Map<String, Optional<String>> folders = new HashMap<>();

  public SessionWriter(ObjectStore store, String sessionId) {
    this.store = store;
    this.archive = new Archive(store);
    this.sessionId = sessionId;
    this.home = Layout.folderOf(sessionId);
  }

  public void apply(Change change) throws IOException {
    if (change instanceof Change.Write write) {
      write(write);
    } else if (change instanceof Change.Erase erase) {
      folders.clear();
      erase(erase.incarnation());
    } else if (change instanceof Change.SetAside aside) {
      store.put(
          Layout.unreadable(sessionId) + "/" + aside.position() + ".json",
          Versioned.write(
              Json.object().put("reason", aside.reason()).put("base64", aside.bytes())));
    }
  }

  private void write(Change.Write write) throws IOException {
    if (!Layout.isSessionFile(write.path())) {
      throw new IllegalArgumentException("not the path of a session's file");
    }
    Optional<String> folder = folders.get(write.incarnation());
    if (folder == null) {
      folder = claim(new Owner(sessionId, write.incarnation()));
      folders.put(write.incarnation(), folder);
    }
    if (folder.isPresent()) {
      write(folder.get(), write);
    }
  }

  /**
   * Only these two kinds of file ever change, and so could be set back by a writer that is late.
   */
  private void write(String folder, Change.Write file) throws IOException {
    String key = folder + "/" + file.path();
    Optional<String> stem = Layout.stemOf(file.path());
    if (stem.isPresent() && !file.path().equals(Layout.snapshot(stem.get()))) {
      store.put(key, file.bytes());
      return;
    }
    store.putUnless(
        key,
        file.bytes(),
        present -> {
          if (!holderOf(folder).equals(Optional.of(new Owner(sessionId, file.incarnation())))) {
            throw new IOException(folder + " has just changed hands");
          }
          return stem.isPresent()
              ? endedOnAnother(folder, stem.get(), file.bytes())
              : Reach.of(present).passes(Reach.of(new ByteArrayInputStream(file.bytes())));
        });
  }

  /** A later attempt's snapshot may be the shorter one, so only the meta file can tell. */
  private boolean endedOnAnother(String folder, String stem, byte[] snapshot) throws IOException {
    try {
      return archive
          .meta(folder, stem)
          .map(meta -> meta.json().at("/digests/snapshot").textValue())
          .filter(digest -> !digest.equals(Digest.of(snapshot)))
          .isPresent();
    } catch (BadInputException damaged) {
      return false;
    }
  }

  private Optional<String> claim(Owner owner) throws IOException {
    Optional<Owner> holder = holderOf(home);
    if (holder.equals(Optional.of(owner))) {
      return Optional.of(home);
    }
    if (isErased(owner.incarnation())) {
      return Optional.empty();
    }
    String ownSibling = Layout.siblingOf(sessionId, owner.incarnation());
    if (holder.isPresent() && holderOf(ownSibling).isPresent()) {
      return Optional.of(ownSibling);
    }
    folders.clear();
    if (holder.isPresent()) {
      String sibling = Layout.siblingOf(sessionId, holder.get().incarnation());
      mark(sibling, holder.get());
      moveFiles(sibling);
    } else {
      moveFiles(Layout.siblingOf(sessionId, "before-" + owner.incarnation()));
    }
    mark(home, owner);
    return Optional.of(home);
  }

  private void moveFiles(String sibling) throws IOException {
    for (String path : store.list(home)) {
      if (!path.equals(MARKER)) {
        store.move(home + "/" + path, sibling + "/" + path);
      }
    }
  }

  private void erase(String incarnation) throws IOException {
    // Even on redelivery: these name no incarnation, so they have just been written again.
    store.delete(Layout.unreadable(sessionId));
    if (isErased(incarnation)) {
      return;
    }
    List<String> all = new ArrayList<>(store.folders(home + Layout.SIBLING));
    all.add(home);
    for (String folder : all) {
      Optional<Owner> holder = holderOf(folder);
      if (holder.isPresent() && !holder.get().incarnation().equals(incarnation)) {
        bury(holder.get().incarnation());
      }
      store.delete(folder);
    }
    bury(incarnation);
  }

  /** A damaged marker counts as none, so that its folder's files are kept and the sink goes on. */
  private Optional<Owner> holderOf(String folder) throws IOException {
    try {
      return archive.owner(folder);
    } catch (BadInputException damaged) {
      return Optional.empty();
    }
  }

  private void mark(String folder, Owner owner) throws IOException {
    store.put(folder + "/" + MARKER, Versioned.write(owner.json()));
  }

  private boolean isErased(String incarnation) throws IOException {
    return store.read(Layout.tombstone(sessionId, incarnation)).isPresent();
  }

  private void bury(String incarnation) throws IOException {
    store.put(Layout.tombstone(sessionId, incarnation), Versioned.write(Json.object()));
  }
}
