package brisca.kit;

import brisca.v1.Hello;
import brisca.v1.PlayRequest;
import brisca.v1.PlayResponse;
import brisca.v1.RefereeServiceGrpc;
import brisca.v1.Reply;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * One stream. It sends replies together, but on time even while the bot thinks about the next turn.
 */
final class Connection implements AutoCloseable {
  // Half of the 10 ms that the protocol allows, since timers run late.
  private static final Executor AFTER_HOLD =
      CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS, Runnable::run);

  private final ManagedChannel channel;
  private final ClientCall<PlayRequest, PlayResponse> call;
  private final BlockingQueue<Optional<PlayResponse>> responses = new LinkedBlockingQueue<>();
  private final List<Reply> replies = new ArrayList<>();
  private volatile boolean heard;
  private volatile Status ending;

  Connection(Settings settings, Hello hello) {
    // An old channel would add gRPC's own backoff, which grows to minutes.
    channel = settings.dial();
    call = channel.newCall(RefereeServiceGrpc.getPlayMethod(), CallOptions.DEFAULT);
    var metadata = new Metadata();
    metadata.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
        "Bearer " + settings.token());
    call.start(new Listener(), metadata);
    call.request(Integer.MAX_VALUE);
    call.sendMessage(PlayRequest.newBuilder().setHello(hello).build());
    // grpc-java would wait for ever on a peer that accepts the connection and says nothing.
    CompletableFuture.delayedExecutor(20, TimeUnit.SECONDS, Runnable::run)
        .execute(this::cancelIfSilent);
  }

  private synchronized void cancelIfSilent() {
    if (!heard && ending == null) {
      call.cancel("it does not answer", null);
    }
  }

  /** The next response, or nothing once the stream has ended. */
  Optional<PlayResponse> read() throws InterruptedException {
    return responses.take();
  }

  /** How the stream ended, or null while it is open. */
  Status ending() {
    return ending;
  }

  synchronized void add(Reply reply) {
    if (replies.isEmpty()) {
      AFTER_HOLD.execute(this::flush);
    }
    replies.add(reply);
  }

  synchronized void flush() {
    if (!replies.isEmpty() && ending == null) {
      call.sendMessage(PlayRequest.newBuilder().addAllReplies(replies).build());
    }
    replies.clear();
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private final class Listener extends ClientCall.Listener<PlayResponse> {
    @Override
    public void onMessage(PlayResponse response) {
      heard = true;
      responses.add(Optional.of(response));
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      ending = status;
      responses.add(Optional.empty());
    }
  }
}
