from tests.support import shop


def test_shards_give_no_verdict_and_a_missing_one_is_an_error(action, project, release):
    project.write(shop.runs(lookups=6))
    push = project.push_to_pull()
    assert [action.step(push, shard=f"{index}/3").code for index in (1, 2)] == [0, 0]
    assert project.comments() == []
    missing = action.step(push, shard="merge")
    assert missing.code == 2
    assert "3/3" in missing.summary
    action.step(push, shard="3/3")
    assert action.step(push, shard="merge").code == 1
    assert ["steady" in comment for comment in project.comments()] == [True]


def test_a_merge_with_no_shard_says_so_on_the_pull_request(action, project):
    assert action.step(project.push_to_pull(), shard="merge").code == 2
    assert "no shard" in project.comments()[0]


def test_the_merging_job_reviews_the_suite(action, project):
    project.write({"agenteval.yml": shop.without_case(shop.SUITE, "refund")})
    push = project.push_to_pull()
    assert [action.step(push, shard=shard).code for shard in ("1/2", "2/2", "merge")] == [0, 0, 1]


def test_a_release_can_be_sharded(action, project, hub):
    draft, push = hub.add_release("v1", draft=True), project.on_main()
    for shard in ("1/2", "2/2"):
        action.step(push, shard=shard, publish_baseline="v1")
    assert draft["assets"] == []
    assert action.step(push, shard="merge", publish_baseline="v1").code == 0
    assert all(case.encode() in hub.assets_of(draft)[shop.ASSET] for case in ("refund", "status", "steady"))
