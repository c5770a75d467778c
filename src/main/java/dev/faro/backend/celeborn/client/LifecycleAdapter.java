package dev.faro.backend.celeborn.client;

import dev.faro.backend.celeborn.CelebornApi;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Calls Celeborn's {@code LifecycleManager} by reflection. That manager runs on the driver, where
 * it reserves space on the workers and commits their files.
 */
final class LifecycleAdapter implements CelebornApi.Lifecycle {
  static final class Calls {
    final ReflectiveCall create;
    final ReflectiveCall host;
    final ReflectiveCall port;
    final ReflectiveCall user;
    final ReflectiveCall tenantId;
    final ReflectiveCall userName;
    final ReflectiveCall checkWorkers;
    final ReflectiveCall hasWorkers;
    final ReflectiveCall quotaEnabled;
    final ReflectiveCall checkQuota;
    final ReflectiveCall hasQuota;
    final ReflectiveCall quotaReason;
    final Optional<ReflectiveCall> interruptEnabled;
    final Optional<ReflectiveCall> onInterrupt;
    final ReflectiveCall unregister;
    final ManagerShutdown stop;

    Calls(ClassLoader loader, ClientClass conf, ClientClass identifier)
        throws ReflectiveOperationException {
      ClientClass manager = ClientClass.find(loader, "client.LifecycleManager");
      ClientClass workers =
          ClientClass.find(loader, "common.protocol.PbCheckWorkersAvailableResponse");
      ClientClass quota =
          ClientClass.find(loader, "common.protocol.message.ControlMessages$CheckQuotaResponse");
      create = manager.constructor(String.class, conf.type());
      host = manager.method("getHost");
      port = manager.method("getPort");
      user = manager.method("getUserIdentifier");
      tenantId = identifier.method("tenantId");
      userName = identifier.method("name");
      checkWorkers = manager.method("checkWorkersAvailable");
      hasWorkers = workers.method("getAvailable");
      quotaEnabled = conf.method("quotaEnabled");
      checkQuota = manager.method("checkQuota");
      hasQuota = quota.method("isAvailable");
      quotaReason = quota.method("reason");
      interruptEnabled = conf.methodIfAny("quotaInterruptShuffleEnabled");
      onInterrupt = manager.methodIfAny("registerCancelShuffleCallback", BiConsumer.class);
      unregister = manager.method("unregisterAppShuffle", int.class, boolean.class);
      stop = new ManagerShutdown(manager);
    }
  }

  private final Calls calls;
  private final String appId;
  private final Object conf;
  private final Object manager;

  LifecycleAdapter(Calls calls, String appId, Object conf) {
    this.calls = calls;
    this.appId = appId;
    this.conf = conf;
    this.manager = calls.create.get(appId, conf);
  }

  @Override
  public Map<String, String> address() {
    Object user = calls.user.get(manager);
    return Map.of(
        ClientAdapter.APP_ID,
        appId,
        HOST,
        calls.host.get(manager).toString(),
        ClientAdapter.PORT,
        calls.port.get(manager).toString(),
        ClientAdapter.TENANT,
        calls.tenantId.get(user).toString(),
        ClientAdapter.USER,
        calls.userName.get(user).toString());
  }

  @Override
  public Optional<String> outage() {
    // The client gives the same answer whether there is no worker or no master.
    if (!(boolean) calls.hasWorkers.get(calls.checkWorkers.get(manager))) {
      return Optional.of("has no available worker, or cannot be reached");
    }
    if ((boolean) calls.quotaEnabled.get(conf)) {
      Object quota = calls.checkQuota.get(manager);
      if (!(boolean) calls.hasQuota.get(quota)) {
        return Optional.of("refuses this user's quota: " + calls.quotaReason.get(quota));
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean onQuotaInterrupt(BiConsumer<Integer, String> cancel) {
    boolean enabled = calls.interruptEnabled.map(call -> (boolean) call.get(conf)).orElse(false);
    if (enabled) {
      calls.onInterrupt.orElseThrow().run(manager, cancel);
    }
    return enabled;
  }

  @Override
  public void unregister(int shuffleId, boolean announced) {
    calls.unregister.run(manager, shuffleId, announced);
  }

  @Override
  public void stop() {
    calls.stop.run(manager);
  }
}
