"""What annotation tools and other programs write."""
