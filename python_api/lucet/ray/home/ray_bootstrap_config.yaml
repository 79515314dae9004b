# Ray reads this from the home folder of an instance that Lucet starts. Without it, Ray asks the
# clouds' metadata servers which provider it runs on, even with usage reporting off.
provider:
  type: local
