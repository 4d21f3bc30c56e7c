apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector:
    app.kubernetes.io/component: coordinator
  # A full disk makes the pod unready. Its metrics and status, which say why, must stay in reach.
  publishNotReadyAddresses: true
  ports:
    - {name: grpc, port: 7411, targetPort: grpc}
    - {name: http, port: 7412, targetPort: http}
---
# A StatefulSet never runs two pods on the store. It also keeps the host name, by which a new pod
# knows at once that the folder's last owner is gone.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coordinator
spec:
  replicas: 1
  serviceName: coordinator
  podManagementPolicy: Parallel # so that an update does not wait for an unready pod
  selector:
    matchLabels:
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: coordinator
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7412"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch # or each start would open the join files to the group
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: coordinator
          image: brood
          args: [coordinator]
          env:
            - {name: BROOD_LISTEN, value: ":7411"}
            - {name: BROOD_HTTP, value: ":7412"}
            - {name: BROOD_ADVERTISE, value: coordinator}
            - {name: BROOD_CREDENTIALS, value: /credentials}
            - {name: BROOD_LOG_FORMAT, value: json}
          ports:
            - {name: grpc, containerPort: 7411}
            - {name: http, containerPort: 7412}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300 # a large store takes time to open
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /brood-data}
            - {name: credentials, mountPath: /credentials, readOnly: true}
            - {name: tmp, mountPath: /tmp} # where a backup is staged while the store's disk is full
      volumes:
        - name: credentials
          secret: {secretName: brood-credentials, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
