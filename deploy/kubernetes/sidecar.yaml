# voxnav as a native sidecar (Kubernetes 1.29 or later): ready before the game server starts, stopped after it.
# It listens on the pod's loopback, so it needs no token and the game server finds it at 127.0.0.1:7450.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: game
spec:
  serviceName: game
  selector:
    matchLabels: {app: game}
  template:
    metadata:
      labels: {app: game}
    spec:
      securityContext:
        fsGroup: 10001
      initContainers:
        - name: voxnav
          image: voxnav:0.2.0
          restartPolicy: Always
          env:
            - {name: VOXNAV_LISTEN, value: "127.0.0.1:7450"}
            - {name: VOXNAV_DATA, value: /data}
            - {name: VOXNAV_LOG_FORMAT, value: json}
            # With the other flags' defaults, these fit in the memory limit. See "Memory" in docs/operations.md.
            - {name: VOXNAV_MAX_WRITTEN, value: 512MiB}
            - {name: VOXNAV_MAX_BODY, value: 16MiB}
            - {name: VOXNAV_MAX_BUFFERED, value: 32MiB}
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 3Gi}
          # The kubelet cannot reach the pod's loopback, so the probes run inside.
          startupProbe:
            exec: {command: [voxnav, healthcheck]}
            periodSeconds: 1
            timeoutSeconds: 7
            failureThreshold: 600
          livenessProbe:
            exec: {command: [voxnav, healthcheck]}
            timeoutSeconds: 7
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: voxnav, mountPath: /data}
      containers:
        - name: game
          image: your-game-server
  volumeClaimTemplates:
    - metadata: {name: voxnav}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi}
