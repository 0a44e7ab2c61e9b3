# Replicas behind HAProxy: `kubectl apply -k deploy`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/replicas.yaml
configMapGenerator:
  - name: voxnav-haproxy
    files: [haproxy.cfg]
