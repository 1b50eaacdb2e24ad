# The Ingress ends TLS. Caddy strips identity headers, and proves to Bulkhead that it has.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: bulkhead
spec:
  tls:
    - hosts: [bulkhead.example.com]
      secretName: bulkhead-tls
  rules:
    - host: bulkhead.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: caddy
                port: { name: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: caddy
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: caddy }
  template:
    metadata:
      labels: { app.kubernetes.io/name: caddy }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        runAsGroup: 10002
        fsGroup: 10002
        seccompProfile: { type: RuntimeDefault }
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: caddy }
      containers:
        - name: caddy
          image: caddy:2.11-alpine
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: SITE_ADDRESS, value: ":8080" }
            # Safe because the network policy admits nothing but the ingress controller.
            - { name: CLIENT_ADDRESS_FROM, value: balancer }
          readinessProbe:
            tcpSocket: { port: http }
            periodSeconds: 5
          livenessProbe:
            tcpSocket: { port: http }
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { cpu: "1", memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # Its program is marked with this capability, and does not start without it.
            capabilities: { drop: [ALL], add: [NET_BIND_SERVICE] }
          volumeMounts:
            - { name: config, mountPath: /etc/caddy, readOnly: true }
            - { name: data, mountPath: /data }
            - { name: secrets, mountPath: /run/secrets, readOnly: true }
      volumes:
        - name: config
          configMap: { name: caddy }
        - name: data
          emptyDir: { sizeLimit: 16Mi }
        - name: secrets
          secret:
            secretName: bulkhead
            defaultMode: 0440
            items:
              - { key: proxy-secret, path: proxy-secret }
---
apiVersion: v1
kind: Service
metadata:
  name: caddy
spec:
  selector: { app.kubernetes.io/name: caddy }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: caddy
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: caddy }
