# Valkey, three replicas and HAProxy. Game servers call http://voxnav:7450 with the token.
# It needs a secret named voxnav with the keys `token` and `log-password` (with no line break at its end).
# It is applied through ../kustomization.yaml.
apiVersion: v1
kind: Service
metadata:
  name: voxnav-log
spec:
  selector: {app: voxnav-log}
  ports:
    - {name: valkey, port: 6379}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: voxnav-log
spec:
  serviceName: voxnav-log
  selector:
    matchLabels: {app: voxnav-log}
  template:
    metadata:
      labels: {app: voxnav-log}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999}
      containers:
        - name: valkey
          image: valkey/valkey:8
          args:
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --maxmemory
            - 2gb
            - --maxmemory-policy
            - noeviction
            - --requirepass
            - $(PASSWORD)
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: voxnav, key: log-password}
          resources:
            requests: {cpu: 500m, memory: 4Gi}
            limits: {memory: 4Gi}
          readinessProbe:
            tcpSocket: {port: 6379}
            periodSeconds: 1
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
# Gives each replica a name that lasts, so that every HAProxy pins a world to the same one.
apiVersion: v1
kind: Service
metadata:
  name: voxnav-replica
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: voxnav-replica}
  ports:
    - {name: http, port: 7450}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: voxnav-replica
spec:
  serviceName: voxnav-replica
  # Each needs a REPLICA variable below, and its lines in haproxy.cfg.
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: voxnav-replica}
  template:
    metadata:
      labels: {app: voxnav-replica}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7450"}
    spec:
      # Kubernetes' own variables for these services would start with VOXNAV_ too.
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: voxnav-replica}
      containers:
        - name: voxnav
          image: voxnav:0.2.0
          env:
            - {name: VOXNAV_LOG, value: "redis://voxnav-log"}
            - {name: VOXNAV_LOG_PASSWORD_FILE, value: /secrets/log-password}
            - {name: VOXNAV_TOKEN_FILE, value: /secrets/token}
            - {name: VOXNAV_LOG_FORMAT, value: json}
            # Above HAProxy's maxconn, so that its checks always get through.
            - {name: VOXNAV_MAX_CONNECTIONS, value: "10000"}
            # With the other flags' defaults, this fits in the memory limit. See "Memory" in docs/operations.md.
            - {name: VOXNAV_MAX_WRITTEN, value: 2GiB}
          ports:
            - {name: http, containerPort: 7450}
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {memory: 8Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 600
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: voxnav}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: voxnav-replica
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: voxnav-replica}
---
apiVersion: v1
kind: Service
metadata:
  name: voxnav
spec:
  selector: {app: voxnav-haproxy}
  ports:
    - {name: http, port: 7450}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: voxnav-haproxy
spec:
  replicas: 2
  selector:
    matchLabels: {app: voxnav-haproxy}
  template:
    metadata:
      labels: {app: voxnav-haproxy}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 99}
      containers:
        - name: haproxy
          image: haproxy:2.8
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - {name: BIND, value: ":7450"}
            - {name: REPLICA1, value: "voxnav-replica-0.voxnav-replica.$(NAMESPACE).svc.cluster.local:7450"}
            - {name: REPLICA2, value: "voxnav-replica-1.voxnav-replica.$(NAMESPACE).svc.cluster.local:7450"}
            - {name: REPLICA3, value: "voxnav-replica-2.voxnav-replica.$(NAMESPACE).svc.cluster.local:7450"}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 512Mi}
          readinessProbe:
            httpGet: {path: /readyz, port: 7450}
            periodSeconds: 2
          volumeMounts:
            - {name: configuration, mountPath: /usr/local/etc/haproxy, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: voxnav-haproxy}
