"""Groups the day's articles into stories, with each other and with those of the days before."""

from spark_jobs.job import Job, Result
from spark_jobs.reprints.stories import Stories, assign_stories, story_copies


def run(job: Job) -> Result:
    earlier = Stories(job.window("articles"), job.window("stories"), job.window("story_merges"))
    made = assign_stories(job.table("article_texts"), earlier, job.materialize)
    return Result(
        {
            "articles": made.articles,
            "stories": made.stories,
            "story_copies": story_copies(made),
            "story_merges": made.merges,
        },
        job.rows("article_texts"),
    )
