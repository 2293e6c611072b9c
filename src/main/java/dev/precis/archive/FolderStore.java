package dev.precis.archive;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.precis.session.Digest;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An archive in a folder. A file is written and synced under {@code .tmp}, then renamed. */
final class FolderStore implements ObjectStore {
  /** The JDK copies each write to a native buffer of its size, which the thread then keeps. */
  private static final int WRITE_BYTES = 256 << 10;

  private final Path root;
  private final Path drafts;
  private final boolean syncsFolders;
  private final boolean listsRootOnce;
  private @Nullable NavigableSet<String> rootListing;

  FolderStore(Path root) {
    this(root, false);
  }

  private FolderStore(Path root, boolean listsRootOnce) {
    this.listsRootOnce = listsRootOnce;
    this.root = root.toAbsolutePath().normalize();
    this.drafts = this.root.resolve(".tmp");
    this.syncsFolders = root.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /** A draft that another task is just writing goes too. Its rename fails, and is tried again. */
  @Override
  public void prepare() throws IOException {
    Files.createDirectories(drafts);
    for (Path draft : below(drafts)) {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void put(String key, byte[] bytes) throws IOException {
    write(key, bytes, null);
  }

  @Override
  public void putUnless(String key, byte[] bytes, Keeper keeper) throws IOException {
    write(key, bytes, keeper);
  }

  @Override
  public Optional<InputStream> open(String key) throws IOException {
    try {
      return Optional.of(Files.newInputStream(resolve(key)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    Path top = resolve(folder);
    return below(top).stream()
        .filter(Files::isRegularFile)
        .map(file -> top.relativize(file).toString().replace(File.separatorChar, '/'))
        .sorted()
        .toList();
  }

  @Override
  public List<String> folders(String prefix) throws IOException {
    return (listsRootOnce ? listedNames(prefix) : names(root, prefix))
        .stream().filter(name -> Files.isDirectory(root.resolve(name))).toList();
  }

  /** A file system cannot list by prefix, and each erasure looks for its session's siblings. */
  @Override
  public ObjectStore forBatch() {
    return new FolderStore(root, true);
  }

  @Override
  public void move(String from, String to) throws IOException {
    Path source = resolve(from);
    rename(source, resolve(to));
    sync(parentOf(source));
  }

  @Override
  public void delete(String folder) throws IOException {
    Path top = resolve(folder);
    List<Path> paths = below(top);
    for (int i = paths.size() - 1; i >= 0; i--) {
      Files.deleteIfExists(paths.get(i));
    }
    if (Files.deleteIfExists(top)) {
      sync(parentOf(top));
    }
  }

  @Override
  public void close() {}

  private void write(String key, byte[] bytes, @Nullable Keeper keeper) throws IOException {
    Path target = resolve(key);
    makeFolder(drafts);
    String family = Digest.of(key);
    Path draft = drafts.resolve(family + "-" + UUID.randomUUID());
    try {
      try (FileChannel file = FileChannel.open(draft, CREATE_NEW, WRITE)) {
        for (int at = 0; at < bytes.length; ) {
          at += file.write(ByteBuffer.wrap(bytes, at, Math.min(WRITE_BYTES, bytes.length - at)));
        }
        file.force(true);
      }
      if (keeper != null) {
        removeRivals(draft, family);
        try (InputStream present = open(key).orElse(null)) {
          if (present != null && keeper.keeps(present)) {
            Files.delete(draft);
            return;
          }
        }
      }
      rename(draft, target);
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  /**
   * A rename cannot be made conditional, but it fails once its source has gone. Each writer has its
   * draft in place before it does this and looks at the file, so of two that overlap, one either
   * sees the other's file or loses its own draft.
   */
  private void removeRivals(Path draft, String family) throws IOException {
    for (String name : names(drafts, family)) {
      if (!drafts.resolve(name).equals(draft)) {
        Files.deleteIfExists(drafts.resolve(name));
      }
    }
  }

  private static List<String> names(Path folder, String prefix) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .map(entry -> String.valueOf(entry.getFileName()))
          .filter(name -> name.startsWith(prefix))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      throw new IOException(e.getCause());
    }
  }

  private synchronized List<String> listedNames(String prefix) throws IOException {
    if (rootListing == null) {
      rootListing = new TreeSet<>(names(root, ""));
    }
    return List.copyOf(rootListing.subSet(prefix, prefix + Character.MAX_VALUE));
  }

  private synchronized void addToListing(Path folder) {
    if (rootListing != null && parentOf(folder).equals(root)) {
      rootListing.add(String.valueOf(folder.getFileName()));
    }
  }

  private Path resolve(String key) {
    Path path = root.resolve(key).normalize();
    if (!path.startsWith(root) || path.equals(root)) {
      throw new IllegalArgumentException("a key must be inside the archive");
    }
    return path;
  }

  private void rename(Path source, Path target) throws IOException {
    makeFolder(parentOf(target));
    Files.move(source, target, ATOMIC_MOVE);
    sync(parentOf(target));
  }

  /** Never makes the root: if that has gone, a volume is not mounted, and writes must wait. */
  private void makeFolder(Path folder) throws IOException {
    if (folder.equals(root) || Files.isDirectory(folder)) {
      return;
    }
    makeFolder(parentOf(folder));
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(folder)) {
        throw e;
      }
    }
    addToListing(folder);
    sync(parentOf(folder));
  }

  private void sync(Path folder) throws IOException {
    if (syncsFolders) {
      try (FileChannel entries = FileChannel.open(folder, READ)) {
        entries.force(true);
      }
    }
  }

  /** Each folder comes before what it holds. */
  private static List<Path> below(Path folder) throws IOException {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.skip(1).toList();
    } catch (UncheckedIOException e) {
      throw new IOException(e.getCause());
    }
  }

  private static Path parentOf(Path path) {
    return Objects.requireNonNull(path.getParent());
  }
}
