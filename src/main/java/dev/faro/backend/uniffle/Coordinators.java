package dev.faro.backend.uniffle;

import dev.faro.backend.common.Masters;
import dev.faro.util.TimedCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.uniffle.client.api.CoordinatorClient;
import org.apache.uniffle.client.factory.CoordinatorClientFactory;
import org.apache.uniffle.client.request.RssFetchClientConfRequest;
import org.apache.uniffle.client.request.RssGetShuffleAssignmentsRequest;
import org.apache.uniffle.client.response.ClientResponse;
import org.apache.uniffle.client.response.RssGetShuffleAssignmentsResponse;
import org.apache.uniffle.common.rpc.StatusCode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a request to each of Uniffle's coordinators in turn, with a timeout, until one answers.
 * Uniffle's write client is not used for this: it waits forever for an unresponsive coordinator,
 * and silently returns no default settings if none answers.
 */
final class Coordinators implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinators.class);

  private final List<CoordinatorClient> clients;
  private final Duration deadline;
  private volatile int lastToAnswer;

  Coordinators(UniffleSettings settings) {
    this.deadline = settings.coordinatorDeadline();
    this.clients =
        listed(settings).addresses().stream()
            .map(
                address ->
                    CoordinatorClientFactory.getInstance()
                        .createCoordinatorClient(
                            settings.clientType(), address.getHostString(), address.getPort()))
            .toList();
  }

  /** Returns the configured coordinators. The setup check has already required a port for each. */
  static Masters listed(UniffleSettings settings) {
    return Masters.parse(settings.coordinators(), 0);
  }

  Map<String, String> clusterDefaults() throws InterruptedException {
    var request = new RssFetchClientConfRequest((int) deadline.toMillis());
    return ask(each -> each.fetchClientConf(request), false).getClientConf();
  }

  RssGetShuffleAssignmentsResponse assign(
      String appId, int shuffleId, int partitions, UniffleSettings settings, Set<String> excluded)
      throws InterruptedException {
    var request =
        new RssGetShuffleAssignmentsRequest(
            appId,
            shuffleId,
            partitions,
            /* partitionNumPerRange= */ 1,
            settings.replicas(),
            settings.tags(),
            settings.maxServers(),
            /* estimateTaskConcurrency= */ -1,
            Set.copyOf(excluded));
    return ask(each -> each.getShuffleAssignments(request), true);
  }

  @Override
  public void close() {
    clients.forEach(CoordinatorClient::close);
  }

  private <T extends ClientResponse> T ask(
      Function<CoordinatorClient, T> call, boolean quoteRefusal) throws InterruptedException {
    String reason = "no coordinator answers";
    for (int tried = 0, first = lastToAnswer; tried < clients.size(); tried++) {
      int index = (first + tried) % clients.size();
      try (TimedCall<T> asking =
          new TimedCall<>("faro-uniffle-call", () -> call.apply(clients.get(index)))) {
        T response = asking.await(deadline);
        if (response.getStatusCode() == StatusCode.SUCCESS) {
          lastToAnswer = index;
          return response;
        }
        reason = quoteRefusal ? String.valueOf(response.getMessage()) : reason;
      } catch (ExecutionException | TimeoutException e) {
        LOG.warn(
            "Uniffle's coordinator {} did not answer: {}",
            clients.get(index).getDesc(),
            e.toString());
      }
    }
    throw new IllegalStateException(reason);
  }
}
