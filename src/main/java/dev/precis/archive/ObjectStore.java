package dev.precis.archive;

import dev.precis.message.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/**
 * A folder or a bucket's prefix, as whole files under keys such as {@code a/b/c}. Any thread may
 * use it. A change is durable once its method has returned.
 */
public interface ObjectStore extends AutoCloseable {

  /**
   * Reads and writes nothing yet.
   *
   * @throws BadInputException if the location makes no sense
   */
  static ObjectStore at(ArchiveLocation location) {
    location.check();
    return location.isS3() ? new S3Store(location) : new FolderStore(location.folder());
  }

  /** Comes before the first write: makes what is missing, and clears what a crash left. */
  void prepare() throws IOException;

  /** A reader sees the old file or the new one, never a part. */
  void put(String key, byte[] bytes) throws IOException;

  /** Says whether the file that is there must stay. */
  interface Keeper {
    boolean keeps(InputStream present) throws IOException;
  }

  /**
   * As {@link #put}, unless there is a file that the keeper keeps. No file is replaced unseen: if
   * another caller writes the key meanwhile, this call may fail instead.
   */
  void putUnless(String key, byte[] bytes, Keeper keeper) throws IOException;

  /** Empty if there is no such file. */
  Optional<InputStream> open(String key) throws IOException;

  /** As {@link #open}, for a small file. */
  default Optional<byte[]> read(String key) throws IOException {
    Optional<InputStream> file = open(key);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = file.get()) {
      return Optional.of(in.readAllBytes());
    }
  }

  /** The paths of all files below a folder, relative to it and sorted. */
  List<String> list(String folder) throws IOException;

  /** The sorted names of the top folders that begin so. Fails if the store is not there. */
  List<String> folders(String prefix) throws IOException;

  /**
   * The same store for one batch of changes, which needs no closing. Its {@link #folders} may miss
   * those that another writer makes meanwhile.
   */
  default ObjectStore forBatch() {
    return this;
  }

  /** Replaces any file at {@code to}. A crash may leave the file at both keys. */
  void move(String from, String to) throws IOException;

  /** Removes a folder, if there is one, with all below it. */
  void delete(String folder) throws IOException;

  @Override
  void close();
}
