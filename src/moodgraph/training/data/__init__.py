"""From what a user gives to the posts of a job."""
