package dev.precis.config;

import static dev.precis.config.Types.WORD;

import dev.precis.archive.ArchiveLocation;
import dev.precis.config.Section.Shape;
import dev.precis.config.Settings.Sink;
import dev.precis.config.Values.Block;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** {@code archive}. */
final class ArchiveSection {
  static final Section SECTION = new Section("archive", Shape.PLAIN);

  private static final Setting<String> URL =
      SECTION.define(
          "url",
          Types.LOCATION,
          null,
          "`file:///dir`, a folder's path or `s3://bucket/prefix`. With `persist`, `run` does not start without it.");
  static final Setting<Sink> SINK =
      SECTION.define(
          "sink",
          Types.choice(Sink.values()),
          Sink.HOSTED,
          "Whether `run` hosts the Connect worker that writes the archive, or your own Connect cluster does.");
  static final Setting<Duration> FLUSH_INTERVAL =
      SECTION.define(
          "flush_interval",
          Amounts.DURATION,
          Duration.ofSeconds(30),
          "How long a changed context waits to be archived, unless the input has a backlog. Shorter is fresher, and rewrites `current.jsonl` more often.");
  private static final Setting<String> ENDPOINT =
      SECTION.define(
          "s3.endpoint", Types.URL, null, "An S3-compatible store to use instead of AWS.");
  private static final Setting<String> REGION =
      SECTION.define("s3.region", WORD, null, "Unset, the AWS SDK finds it.");
  private static final Setting<Boolean> PATH_STYLE =
      SECTION.define(
          "s3.path_style",
          Types.FLAG,
          ArchiveLocation.S3.DEFAULT.pathStyle(),
          "Put the bucket in the path and not the host name, as most self-hosted stores need.");
  private static final Setting<String> ACCESS_KEY_ID =
      SECTION.define(
          "s3.access_key_id",
          WORD,
          null,
          "Unset, the AWS SDK's credential chain is used, which can also rotate keys.");
  private static final Setting<String> SECRET_ACCESS_KEY =
      SECTION.define("s3.secret_access_key", WORD, null, "That key's secret.");
  private static final Setting<String> ENCRYPTION =
      SECTION.define(
          "s3.encryption",
          Types.oneOf(Function.identity(), "AES256", "aws:kms"),
          null,
          "The server-side encryption to ask for. Unset, the bucket's default holds.");
  private static final Setting<String> KMS_KEY_ID =
      SECTION.define("s3.kms_key_id", WORD, null, "The key for `aws:kms`.");

  private ArchiveSection() {}

  static Optional<ArchiveLocation> location(Values values) {
    Block block = values.in(SECTION);
    block.requireWith(ACCESS_KEY_ID, SECRET_ACCESS_KEY);
    block.requireWith(SECRET_ACCESS_KEY, ACCESS_KEY_ID);
    block.requireWith(KMS_KEY_ID, ENCRYPTION);
    ArchiveLocation.S3 s3 =
        new ArchiveLocation.S3(
            block.find(ENDPOINT).orElse(null),
            block.find(REGION).orElse(null),
            block.get(PATH_STYLE),
            block.find(ACCESS_KEY_ID).orElse(null),
            block.find(SECRET_ACCESS_KEY).orElse(null),
            block.find(ENCRYPTION).orElse(null),
            block.find(KMS_KEY_ID).orElse(null));
    return block.find(URL).map(url -> new ArchiveLocation(url, s3));
  }
}
