# The secrets brood-credentials and brood-worker are made beforehand. docs/guides/deploy.md has the recipe.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: brood
resources:
  - namespace.yaml
  - coordinator.yaml
  - worker.yaml
labels:
  - pairs:
      app.kubernetes.io/name: brood
    includeSelectors: true
images:
  # Set newName and newTag to the image that you pushed.
  - name: brood
    newName: brood
    newTag: local
