# Its volume is disposable: Bulkhead fills an empty Chroma again from PostgreSQL.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: chroma
spec:
  serviceName: chroma
  selector:
    matchLabels: { app.kubernetes.io/name: chroma }
  template:
    metadata:
      labels: { app.kubernetes.io/name: chroma }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10003
        runAsGroup: 10003
        fsGroup: 10003
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: chroma
          image: chromadb/chroma:1.5.9
          # It keeps four files open for each collection, and a pod may start with a limit of 1,024.
          command: [bash, -c, "ulimit -n hard && exec dumb-init -- chroma run /config.yaml"]
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /api/v2/heartbeat, port: http }
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /api/v2/heartbeat, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
          livenessProbe:
            httpGet: { path: /api/v2/heartbeat, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 256Mi }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: chroma
spec:
  selector: { app.kubernetes.io/name: chroma }
  ports:
    - { name: http, port: 8000, targetPort: http }
