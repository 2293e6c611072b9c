package dev.precis.archive;

import dev.precis.message.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** An archive in S3 or a store like it. No other class touches the AWS SDK. */
final class S3Store implements ObjectStore {
  /** Precondition Failed, and Not Implemented. */
  private static final Set<Integer> CONDITION_REFUSED = Set.of(412, 501);

  private final S3Client client;
  private final ArchiveLocation.S3 settings;
  private final String bucket;
  private final String root;

  S3Store(ArchiveLocation location) {
    settings = location.s3();
    bucket = location.bucket();
    root = location.prefix();
    try {
      client = connect(settings);
    } catch (SdkException | IllegalArgumentException e) {
      throw new BadInputException(
          "cannot make an S3 client for %s; check the region and the endpoint"
              .formatted(location.url()),
          e);
    }
  }

  @Override
  public void prepare() {}

  @Override
  public void put(String key, byte[] bytes) throws IOException {
    put(key, bytes, put -> {});
  }

  @Override
  public void putUnless(String key, byte[] bytes, Keeper keeper) throws IOException {
    String seen;
    try (ResponseInputStream<GetObjectResponse> present = get(key).orElse(null)) {
      if (present != null && keeper.keeps(present)) {
        return;
      }
      seen = tagOf(present);
    }
    try {
      put(key, bytes, put -> put.ifMatch(seen).ifNoneMatch(seen == null ? "*" : null));
    } catch (IOException failure) {
      if (!(failure.getCause() instanceof S3Exception refusal
          && CONDITION_REFUSED.contains(refusal.statusCode()))) {
        throw failure;
      }
      try (ResponseInputStream<GetObjectResponse> present = get(key).orElse(null)) {
        if (!Objects.equals(seen, tagOf(present))) {
          throw failure;
        }
      }
      // The condition holds, so this store cannot check one, and would refuse it for ever.
      put(key, bytes);
    }
  }

  @Override
  public Optional<InputStream> open(String key) throws IOException {
    return get(key).map(InputStream.class::cast);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    String prefix = root + folder + "/";
    return call(
        () ->
            client
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix))
                .contents()
                .stream()
                .filter(object -> !object.key().endsWith("/"))
                .map(object -> object.key().substring(prefix.length()))
                .sorted()
                .toList());
  }

  @Override
  public List<String> folders(String prefix) throws IOException {
    return level(root + prefix).stream()
        .flatMap(page -> page.commonPrefixes().stream())
        .map(found -> found.prefix().substring(root.length(), found.prefix().length() - 1))
        .sorted()
        .toList();
  }

  @Override
  public void move(String from, String to) throws IOException {
    call(
        () ->
            client.copyObject(
                copy ->
                    copy.sourceBucket(bucket)
                        .sourceKey(root + from)
                        .destinationBucket(bucket)
                        .destinationKey(root + to)
                        .serverSideEncryption(settings.encryption())
                        .ssekmsKeyId(settings.kmsKeyId())));
    remove(root + from);
  }

  @Override
  public void delete(String folder) throws IOException {
    removeAll(root + folder + "/");
  }

  @Override
  public void close() {
    client.close();
  }

  private void put(String key, byte[] bytes, Consumer<PutObjectRequest.Builder> condition)
      throws IOException {
    RequestBody body =
        RequestBody.fromContentProvider(
            () -> new ByteArrayInputStream(bytes), bytes.length, "text/plain; charset=utf-8");
    call(
        () ->
            client.putObject(
                put ->
                    put.bucket(bucket)
                        .key(root + key)
                        .serverSideEncryption(settings.encryption())
                        .ssekmsKeyId(settings.kmsKeyId())
                        .applyMutation(condition),
                body));
  }

  private Optional<ResponseInputStream<GetObjectResponse>> get(String key) throws IOException {
    return call(
        () -> {
          try {
            return Optional.of(client.getObject(get -> get.bucket(bucket).key(root + key)));
          } catch (NoSuchKeyException e) {
            return Optional.empty();
          }
        });
  }

  private static @Nullable String tagOf(@Nullable ResponseInputStream<GetObjectResponse> file) {
    return file == null ? null : file.response().eTag();
  }

  /**
   * One request a file, since stores disagree on the checksum of a bulk request. Some stores keep
   * an emptied folder, and with it a session's id, so folders are removed as well.
   */
  private void removeAll(String prefix) throws IOException {
    for (ListObjectsV2Response page : level(prefix)) {
      for (S3Object object : page.contents()) {
        remove(object.key());
      }
      for (CommonPrefix folder : page.commonPrefixes()) {
        removeAll(folder.prefix());
      }
    }
    remove(prefix);
  }

  private List<ListObjectsV2Response> level(String prefix) throws IOException {
    return call(
        () ->
            client
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix).delimiter("/"))
                .stream()
                .toList());
  }

  private void remove(String key) throws IOException {
    call(() -> client.deleteObject(delete -> delete.bucket(bucket).key(key)));
  }

  private static <T> T call(Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static S3Client connect(ArchiveLocation.S3 settings) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(Duration.ofSeconds(3))
                    .socketTimeout(Duration.ofSeconds(30)))
            // A socket's time-out does not cover writes, and a sink must poll within five minutes.
            .overrideConfiguration(limits -> limits.apiCallTimeout(Duration.ofMinutes(4)))
            .forcePathStyle(settings.pathStyle())
            // Several compatible stores fail on the SDK's chunked bodies and trailing checksums.
            .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (settings.endpoint() != null) {
      builder.endpointOverride(URI.create(settings.endpoint()));
    }
    if (settings.region() != null) {
      builder.region(Region.of(settings.region()));
    }
    if (settings.accessKeyId() != null) {
      builder.credentialsProvider(
          StaticCredentialsProvider.create(
              AwsBasicCredentials.create(settings.accessKeyId(), settings.secretAccessKey())));
    }
    return builder.build();
  }
}
