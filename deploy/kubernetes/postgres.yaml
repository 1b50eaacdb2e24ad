# One server, with no standby. To use a managed PostgreSQL instead, see docs/deployment.md.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: { app.kubernetes.io/name: postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/name: postgres }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      terminationGracePeriodSeconds: 60
      containers:
        - name: postgres
          image: postgres:18-trixie
          ports:
            - { name: sql, containerPort: 5432 }
          env:
            - { name: POSTGRES_PASSWORD_FILE, value: /run/secrets/superuser-password }
          # No liveness probe: a restart would only begin crash recovery again.
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1]
            periodSeconds: 5
            timeoutSeconds: 4
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
            - { name: shared-memory, mountPath: /dev/shm }
            - { name: set-up, mountPath: /docker-entrypoint-initdb.d, readOnly: true }
            - { name: secrets, mountPath: /run/secrets, readOnly: true }
      volumes:
        - name: socket
          emptyDir: { sizeLimit: 1Mi }
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 256Mi }
        - name: set-up
          configMap: { name: postgres }
        - name: secrets
          secret:
            secretName: bulkhead
            defaultMode: 0440
            items:
              - { key: superuser-password, path: superuser-password }
              - { key: database-password, path: database-password }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: { app.kubernetes.io/name: postgres }
  ports:
    - { name: sql, port: 5432, targetPort: sql }
