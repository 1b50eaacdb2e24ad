apiVersion: apps/v1
kind: Deployment
metadata:
  name: bulkhead
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: bulkhead }
  template:
    metadata:
      labels: { app.kubernetes.io/name: bulkhead }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      # 5 s for the Service to stop sending, 20 s for requests under way, 10 s to stop, and 10 s to spare.
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: bulkhead }
      containers:
        - name: bulkhead
          image: localhost/bulkhead
          ports:
            - { name: http, containerPort: 3000 }
          envFrom:
            - configMapRef: { name: bulkhead }
            - secretRef: { name: bulkhead-settings, optional: true }
          env:
            - { name: BULKHEAD_DRAIN_DELAY_SECONDS, value: "5" }
            - { name: BULKHEAD_DRAIN_SECONDS, value: "20" }
            - { name: DATABASE_URL_FILE, value: /etc/bulkhead/secrets/database-url }
            - { name: BULKHEAD_SECRET_FILE, value: /etc/bulkhead/secrets/server-secret }
            - { name: BULKHEAD_PROXY_SECRET_FILE, value: /etc/bulkhead/secrets/proxy-secret }
            - { name: BULKHEAD_METRICS_TOKEN_FILE, value: /etc/bulkhead/secrets/metrics-token }
            - { name: AWS_SHARED_CREDENTIALS_FILE, value: /etc/bulkhead/aws/credentials }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          # Not /readyz: a restart does not bring a database back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 1Gi, ephemeral-storage: 2Gi }
            limits: { cpu: "2", memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /var/lib/bulkhead }
            - { name: tmp, mountPath: /tmp }
            - { name: secrets, mountPath: /etc/bulkhead/secrets, readOnly: true }
            - { name: aws, mountPath: /etc/bulkhead/aws, readOnly: true }
      volumes:
        - name: home
          emptyDir: { sizeLimit: 20Gi }
        - name: tmp
          emptyDir: { sizeLimit: 256Mi }
        - name: secrets
          secret:
            secretName: bulkhead
            defaultMode: 0440
            items:
              - { key: database-url, path: database-url }
              - { key: server-secret, path: server-secret }
              - { key: proxy-secret, path: proxy-secret }
              - { key: metrics-token, path: metrics-token }
        - name: aws
          secret: { secretName: bulkhead-aws, defaultMode: 0440, optional: true }
---
apiVersion: v1
kind: Service
metadata:
  name: bulkhead
spec:
  selector: { app.kubernetes.io/name: bulkhead }
  ports:
    - { name: http, port: 3000, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bulkhead
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: bulkhead }
